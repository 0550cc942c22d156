"""Score the spectrum front end on the Free Spoken Digit Dataset, with and without a reservoir.

FOLDER holds its files, named DIGIT_SPEAKER_TAKE.wav. Takes 0 to 4 are the set's own test part.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

from rescore.model.model import Model
from rescore.model.settings import Settings

SYSTEMS = {
    "waveform, bank, ridge": {"front_end": "none"},
    "cepstra, bank, ridge (the default for sound)": {},
    "cepstra, bank, subspace": {"reservoir": "bank", "readout": "subspace"},
    "cepstra, no reservoir, ridge on pooled": {"reservoir": "none", "features": "pooled"},
    "cepstra, no reservoir, Algorithm 1": {"reservoir": "none", "readout": "ridge"},
    "cepstra, no reservoir, subspace": {"reservoir": "none", "scale": "standard"},
    "cepstra, ESN, Algorithm 1": {"reservoir": "esn", "readout": "ridge"},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()
    paths = sorted(options.folder.glob("*.wav"))
    digits, speakers, takes = np.array([path.stem.split("_") for path in paths]).T
    signals = np.array([soundfile.read(path, always_2d=True)[0] for path in paths], dtype=object)
    description = {"is_sound": True, "sample_rate": soundfile.info(paths[0]).samplerate}

    def accuracy(system: dict, is_test: np.ndarray) -> float:
        shares = []
        for seed in range(options.seeds):
            settings, train = Settings(**system, random_state=seed), list(signals[~is_test])
            model = Model.fit(settings, train, digits[~is_test], description, calibrate=False)
            predicted = model.classes[model.scores(list(signals[is_test])).argmax(axis=1)]
            shares.append(100 * np.mean(predicted == digits[is_test]))
        return np.mean(shares)

    rows = {}
    for name, system in SYSTEMS.items():
        by_speaker = pd.Series([accuracy(system, speakers == who) for who in np.unique(speakers)])
        rows[name] = {
            "takes 0 to 4": accuracy(system, takes.astype(int) < 5),
            "each speaker left out": by_speaker.mean(),
            "error across speakers": by_speaker.sem(),
        }
    print(pd.DataFrame(rows).T.to_markdown(floatfmt=".1f"))


if __name__ == "__main__":
    main()
