"""bob.bio.vein's side of baselines.py, which runs this with that package's own Python."""

import json
import sys
import time

import numpy as np
from bob.bio.vein import extractor
from bob.bio.vein.algorithm import MiuraMatch
from peer_pipelines import Peer

AS_OURS = {
    "maximum-curvature": extractor.MaximumCurvature(sigma=2),
    "repeated-lines": extractor.RepeatedLineTracking(iterations=3000, r=1, profile_w=9, rescale=False),
    "wide-line": extractor.WideLineDetector(radius=5, threshold=1, g=41, rescale=False),
    "principal-curvature": extractor.PrincipalCurvature(sigma=1.3, threshold=1),
}

name, given = sys.argv[1], np.load(sys.argv[2])
veins = [
    AS_OURS[name]((grey, mask)).astype(bool)
    for grey, mask in zip(given["greys"], given["masks"], strict=True)
]
match = MiuraMatch(*given["reach"])
scores = [[match.score(reference, probe) for reference in veins] for probe in veins]

peer, times = Peer(name), []
reference = peer.veins(given["images"][0])
for image in given["images"][1:]:
    start = time.process_time()
    peer.score(reference, peer.veins(image))
    times.append(time.process_time() - start)
print(json.dumps({"veins": np.array(veins).tolist(), "scores": scores, "seconds": np.median(times)}))
