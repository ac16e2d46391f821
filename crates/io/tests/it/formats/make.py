"""Saves one classifier's outputs, embeddings and labels as real tools do. Run it in this folder."""

import json
import shutil
import tempfile
from pathlib import Path

import datasets
import numpy as np
import pandas as pd
import polars as pl
import safetensors.numpy

FILES = ["a.jpg", "b.jpg", "c.jpg"]
CLASSES = ["dog", "cat"]
LOGITS = np.array([[2.5, 0.5], [0.25, 1.5], [0.75, -1.0]], dtype=np.float32)
EMBEDDINGS = np.array([[1, 2], [3, 4], [5, 6.5]], dtype=np.float32)
LABELS = ["dog", None, "cat"]

wide = pd.DataFrame(LOGITS, columns=CLASSES, index=pd.Index(FILES, name="file"))
wide["label"] = pd.Categorical(LABELS)
wide.to_parquet("pandas.parquet")
wide.reset_index().to_feather("pandas.feather")
wide.reset_index().to_json("pandas.jsonl", orient="records", lines=True)
wide.reset_index().to_json("pandas-columns.json")
wide.to_excel("pandas.xlsx", startrow=2, startcol=1)
with pd.ExcelWriter("sheets.xlsx") as book:
    wide[CLASSES].to_excel(book, sheet_name="Logits")
    wide[["label"]].to_excel(book, sheet_name="Checked")
pd.DataFrame({"label": [0, 0, 1]}).iloc[1:].to_parquet("range-index.parquet")

lists = {"file": FILES, "logits": LOGITS, "embedding": EMBEDDINGS, "label": LABELS}
frame = pl.DataFrame(lists)
frame.write_parquet("polars.parquet", row_group_size=2)
frame.write_ipc("polars.arrow", compression="zstd")
frame.write_ndjson("polars.jsonl")
pd.DataFrame({name: list(cells) for name, cells in lists.items()}).to_csv("pandas-lists.csv")

# The label's numbers are in another order than the outputs' classes.
images = [{"bytes": b"\xff\xd8", "path": name} for name in FILES]
hub = datasets.Dataset.from_dict({"image": images, "label": [1, -1, 0]})
hub = hub.cast_column("label", datasets.ClassLabel(names=["cat", "dog"]))
hub.to_parquet("datasets.parquet")
with tempfile.TemporaryDirectory() as folder:
    hub.save_to_disk(folder)
    shutil.copy(next(Path(folder).glob("*.arrow")), "datasets.arrow")

tensors = {
    "logits": LOGITS.astype(np.float16),
    "embeddings": EMBEDDINGS,
    "labels": np.array([0, -100, 1]),
}
safetensors.numpy.save_file(tensors, "tensors.safetensors")

# The parts of Label Studio's JSON export that matter here. That tool did not write this file.
tasks = [
    {
        "id": task,
        "annotations": [{"id": task, "result": [{"value": {"choices": [label]}, "type": "choices"}]}],
        "data": {"image": f"/data/upload/1/5f3a9c01-{name}"},
    }
    for task, (name, label) in enumerate([("c.jpg", "cat"), ("a.jpg", "dog")], start=1)
]
Path("label-studio.json").write_text(json.dumps(tasks, indent=1))

truths = {"label": [True, None, False], "is_blurred": [False, True, True]}
pd.DataFrame(truths).astype("category").to_parquet("truth-categories.parquet")
