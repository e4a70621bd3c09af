"""Mutation testing: small changes to a solution, each of which its exercise should notice."""

from hetero_lab.grading.mutation.mutants import Mutant, mutants_of
from hetero_lab.grading.mutation.trying import MutationResult, try_mutants

__all__ = ["Mutant", "MutationResult", "mutants_of", "try_mutants"]
