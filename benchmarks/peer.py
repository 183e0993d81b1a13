"""Times bob.bio.vein on the images given. speed.py runs this with that package's own Python."""

import json
import statistics
import sys
import time

import numpy as np
from bob.bio.vein.algorithm import MiuraMatch
from bob.bio.vein.extractor import MaximumCurvature
from bob.bio.vein.preprocessor import HuangNormalization, NoCrop, NoFilter, Preprocessor, TomesLeeMask
from PIL import Image

preprocess = Preprocessor(NoCrop(), TomesLeeMask(), HuangNormalization(), NoFilter())
extract, matcher = MaximumCurvature(), MiuraMatch()

features, image_times, pair_times = [], [], []
for path in sys.argv[1:]:
    # Finding the finger is left out of the peer's time, though it is part of ours.
    prepared = preprocess(np.asarray(Image.open(path).convert("L")))
    start = time.perf_counter()
    features.append(extract(prepared))
    image_times.append(time.perf_counter() - start)
for reference in features:
    for probe in features:
        start = time.perf_counter()
        matcher.score(reference, probe)
        pair_times.append(time.perf_counter() - start)
print(json.dumps({"image": statistics.median(image_times), "pair": statistics.mean(pair_times)}))
