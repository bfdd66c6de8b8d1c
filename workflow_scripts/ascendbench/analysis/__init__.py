"""Compiles launches, holds them to the device rules, and drops the configurations that a card would."""
