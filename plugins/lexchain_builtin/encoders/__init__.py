"""Pretrained networks, for `encoder` and `finetune`. Only `pretrained`, `head` and `tuning` import torch."""
