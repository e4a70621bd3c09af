"""One front end for each language. What the other layers know of a language is in `core/languages/`."""

from hetero_lab.compiler.languages import cuda, opencl, sycl
from hetero_lab.compiler.languages.records import FrontEnd
from hetero_lab.core.source import Language, Listing

_FRONT_ENDS: dict[Language, FrontEnd] = {
    "opencl": opencl.FRONT_END,
    "cuda": cuda.FRONT_END,
    "sycl": sycl.FRONT_END,
}


def front_end(listing: Listing) -> FrontEnd:
    return _FRONT_ENDS[listing.source.language]
