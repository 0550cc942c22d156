from rescore.reservoirs.esn import EchoStateNetwork
from rescore.reservoirs.tdr import TimeDelayReservoir
from rescore.study.job import job

with job(snakemake):
    for kind in (EchoStateNetwork, TimeDelayReservoir):
        kind.random().norms([[0.0]])
