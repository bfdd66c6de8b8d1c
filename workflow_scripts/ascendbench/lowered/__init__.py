"""Holds the executor to Huawei's compiler, by running what that emits on the CPU. It grades nothing."""
