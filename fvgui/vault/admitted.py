"""The proof that images have passed `people/admission.py`. An import contract lets only that make one."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Admitted:
    """Lets one image, known by its digest, be stored under one person."""

    person_id: str
    digest: str
