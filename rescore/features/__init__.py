"""What is kept of a reservoir's states."""

# A module of this folder and its class, which is given the settings that it names.
FEATURES = {
    "norms": "norms:Norms",
    "states": "states:States",
    "pooled": "pooled:Pooled",
    "last": "last:Last",
    "summaries": "summaries:Summaries",
}
