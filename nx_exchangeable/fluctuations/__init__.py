"""Ostilli's relative fluctuations of motif counts: simulated, exact, and their growth with n."""
