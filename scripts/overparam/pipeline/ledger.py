"""Every study's claims."""

from overparam.studies.chapter_2 import claims as chapter_2
from overparam.studies.chapter_3 import claims as chapter_3
from overparam.studies.chapter_4 import claims as chapter_4
from overparam.studies.chapter_5 import claims as chapter_5
from overparam.studies.chapter_6 import claims as chapter_6
from overparam.studies.chapter_6 import claims_theory as chapter_6_theory
from overparam.studies.volterra import claims as volterra

CLAIMS = [
    *chapter_2.CLAIMS,
    *chapter_3.CLAIMS,
    *chapter_4.CLAIMS,
    *chapter_5.CLAIMS,
    *chapter_6.CLAIMS,
    *chapter_6_theory.CLAIMS,
    *volterra.CLAIMS,
]
