"""A complete program that does one launch without this package: with pyopencl, CUDA or SYCL."""

import jinja2

from hetero_lab.backends.protocol import CompiledKernel
from hetero_lab.core.launch import Launch
from hetero_lab.host_code import cuda, opencl, sycl

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__name__, "."),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)

_PROGRAMS = {
    "opencl": ("opencl.py.jinja", opencl.values, "python"),
    "cuda": ("cuda.cu.jinja", cuda.values, "cuda"),
    "sycl": ("sycl.cpp.jinja", sycl.values, "cpp"),
}


def host_program(kernel: CompiledKernel, launch: Launch) -> tuple[str, str]:
    """Its text, and Pygments' name for the language that it is in."""
    template, values, lexer = _PROGRAMS[kernel.signature.language]
    return _TEMPLATES.get_template(template).render(values(kernel, launch)), lexer
