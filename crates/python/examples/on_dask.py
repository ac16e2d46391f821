"""Scores a Parquet data set, and extracts clips' features, on a Dask cluster.

    python on_dask.py model.json data/ clips/ [scheduler's address]

Every worker needs faultrank, and the same paths. A model travels as its pickle.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from dask.distributed import Client

from faultrank import rankers, video


def score_part(part: Path, model: rankers.Model) -> pd.DataFrame:
    rows = pd.read_parquet(part)
    return pd.DataFrame({"id": rows["id"], "score": model.score(rows)})


def score_data_set(client: Client, model: rankers.Model, folder: Path) -> pd.DataFrame:
    """The id and score of each row in a folder of Parquet files."""
    parts = sorted(folder.rglob("*.parquet"))
    tasks = client.map(score_part, parts, model=client.scatter(model, broadcast=True))
    scored: list[pd.DataFrame] = client.gather(tasks)
    return pd.concat(scored, ignore_index=True)


def clip_features(
    client: Client,
    folder: Path,
    backbone: str | None = "resnet50",
    clips_per_task: int = 64,
    cache: bool = True,
) -> video.ClipFeatures:
    """What ``video.features`` gives, with the clips shared among the workers."""
    ids = video.clip_ids(folder)
    shares = [ids[start : start + clips_per_task] for start in range(0, len(ids), clips_per_task)]
    tasks = [client.submit(video.features, folder, share, backbone=backbone, cache=cache) for share in shares]
    parts = client.gather(tasks)
    temporal = np.concatenate([part.temporal for part in parts])
    embeddings = None if backbone is None else np.concatenate([part.embeddings for part in parts])
    return video.ClipFeatures(ids, temporal, embeddings)


if __name__ == "__main__":
    model_file, data, clips, *address = sys.argv[1:]
    with Client(*address) as cluster:
        print(score_data_set(cluster, rankers.load(model_file), Path(data)).nlargest(10, "score"))
        print(len(clip_features(cluster, Path(clips)).ids), "clips")
