"""What users do: enrol, verify, identify, evaluate and capture live. No Qt."""
