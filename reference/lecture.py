"""The data of the lecture's worked examples."""

FLIPS = [int(side == "H") for side in "HHTTHHTHTHTTTHTHHHHTHHHHT"]

SYMPTOMS = ["Paleness", "Fever", "Cough", "HighWBC"]
STATES = {variable: ["T", "F"] for variable in [*SYMPTOMS, "Pneumonia"]}
STRUCTURE = {variable: ["Pneumonia"] if variable in SYMPTOMS else [] for variable in STATES}

_RECORDS = "TTTTF TFFFF FFTTT FFTFT FTTTT TFTFF FFFFF TTFFF TTTTT FTFTT TFFTF FTFFF"
PATIENTS = [dict(zip(STATES, record, strict=True)) for record in _RECORDS.split()]
