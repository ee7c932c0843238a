"""The code that runs beside a submission. It imports only the codec and `runtime`."""
