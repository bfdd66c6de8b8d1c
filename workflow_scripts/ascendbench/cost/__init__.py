"""Predicts a launch's time on a card, by simulating the schedule that Huawei's compiler made for it."""
