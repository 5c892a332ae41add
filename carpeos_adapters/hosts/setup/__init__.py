"""Wires CarpeOS into the hosts' configuration and the system's scheduler, and takes it out again."""
