"""The timeline of queues."""
