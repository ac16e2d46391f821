"""VRank's features with OpenCV, NumPy and PyTorch: `peer.py features|temporal CLIP...`."""

import sys

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from harness import THREADS, fastest, report
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

FRAMES, SIDE = 16, 112
MEAN, DEVIATION = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])


def read(path):
    capture, frames = cv2.VideoCapture(path), []
    while (frame := capture.read()[1]) is not None:
        frames.append(frame)
    picks = (frames[(2 * i + 1) * len(frames) // (2 * FRAMES)] for i in range(FRAMES))
    return np.stack([cv2.cvtColor(cv2.resize(f, (SIDE, SIDE)), cv2.COLOR_BGR2RGB) for f in picks])


def temporal(frames):
    values = frames.reshape(FRAMES, -1).astype(np.float64)
    gaps = np.diff(values, axis=0)
    squared = np.einsum("ij,ij->i", gaps, gaps)
    manhattan = np.abs(gaps, out=gaps).sum(axis=1)
    means = values.mean(axis=1)
    values -= means[:, None]
    norms = np.sqrt(np.einsum("ij,ij->i", values, values))
    pearson = np.einsum("ij,ij->i", values[:-1], values[1:]) / (norms[:-1] * norms[1:])
    overall = [means.var(), means.mean(), np.median(means)]
    return np.concatenate([np.sqrt(squared), manhattan, squared, pearson, means, overall])


@torch.inference_mode()
def embed(weights, frames):
    """The operations of torchvision's ResNet-50, in the faster channels-last layout."""

    def layer(x, conv, norm, stride=1):
        kernel = weights[f"{conv}.weight"]
        parts = (weights[f"{norm}.{p}"] for p in ("running_mean", "running_var", "weight", "bias"))
        return F.batch_norm(F.conv2d(x, kernel, None, stride, kernel.shape[-1] // 2), *parts)

    x = ((torch.from_numpy(frames) / 255 - MEAN) / DEVIATION).permute(0, 3, 1, 2)
    x = F.max_pool2d(layer(x, "conv1", "bn1", 2).relu_(), 3, 2, 1)
    for stage, blocks in enumerate([3, 4, 6, 3], 1):
        for block in range(blocks):
            name, stride = f"layer{stage}.{block}", 2 if stage > 1 and block == 0 else 1
            y = layer(x, f"{name}.conv1", f"{name}.bn1").relu_()
            y = layer(y, f"{name}.conv2", f"{name}.bn2", stride).relu_()
            y = layer(y, f"{name}.conv3", f"{name}.bn3")
            if block == 0:
                x = layer(x, f"{name}.downsample.0", f"{name}.downsample.1", stride)
            x = y.add_(x).relu_()
    return x.mean((0, 2, 3)).numpy()


def main(part, *paths):
    torch.set_num_threads(THREADS)
    cv2.setNumThreads(THREADS)
    if part == "temporal":
        clips = [read(path) for path in paths]
        seconds, rows = fastest(5, lambda: [temporal(frames) for frames in clips])
        return report(seconds=seconds, last=rows[-1].tolist())
    weights = load_file(hf_hub_download("timm/resnet50.tv_in1k", "model.safetensors"))
    for name, value in weights.items():
        if value.dim() == 4:
            weights[name] = value.contiguous(memory_format=torch.channels_last)

    def describe(path):
        frames = read(path)
        return temporal(frames), embed(weights, frames)

    describe(paths[0])
    seconds, rows = fastest(1, lambda: [describe(path) for path in paths])
    report(seconds=seconds, last=rows[-1][1].tolist())


main(*sys.argv[1:])
