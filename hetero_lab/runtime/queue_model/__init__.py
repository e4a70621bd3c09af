"""Queues, with modelled times, for a backend that only knows how to launch."""
