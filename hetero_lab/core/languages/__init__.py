"""One descriptor for each language. The rest of the package asks it, and never tests a language's name.

What only compiling needs, a language's front end, is in `compiler/languages/`.
"""

from hetero_lab.core.languages.cuda import CUDA
from hetero_lab.core.languages.opencl import OPENCL
from hetero_lab.core.languages.records import Descriptor, Words
from hetero_lab.core.languages.sycl import SYCL
from hetero_lab.core.source import Language

__all__ = ["LANGUAGES", "NAMES_IN_WORDS", "SUFFIXES", "TITLES", "Descriptor", "Words", "words"]

LANGUAGES: dict[Language, Descriptor] = {each.name: each for each in (OPENCL, CUDA, SYCL)}
TITLES = {name: each.title for name, each in LANGUAGES.items()}
SUFFIXES = {name: each.suffix for name, each in LANGUAGES.items()}
NAMES_IN_WORDS = " or ".join(", ".join(LANGUAGES).rsplit(", ", 1))


def words(language: Language) -> Words:
    return LANGUAGES[language].words
