"""Reads and diagnoses the files of Huawei's profilers. It needs no card."""
