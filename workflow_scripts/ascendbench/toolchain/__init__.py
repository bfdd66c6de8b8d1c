"""Huawei's front end and compiler: installing them, and running their tools."""
