"""The rules of enrolling, deciding and learning. They know no vault, so evaluation runs them too."""
