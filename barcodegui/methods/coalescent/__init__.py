"""Abdo and Golding's coalescent assigner, with each species' genealogies sampled once."""

from barcodegui.methods.coalescent.assigner import Coalescent

__all__ = ["Coalescent"]
