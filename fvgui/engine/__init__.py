"""From a frame to a score: pure functions on arrays, a file per stage."""
