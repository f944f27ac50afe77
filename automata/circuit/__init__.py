"""The and-inverter circuit that every question becomes: building, reducing, solving and stepping it."""
