"""Documents as word counts: map them, save the model, and file new documents under known topics.

Writes topics.png and topics.nembed to the current folder.
"""

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import roc_auc_score

import nembed

TOPICS = {
    "astronomy": "star planet orbit comet galaxy telescope moon eclipse nebula gravity light crater",
    "cooking": "flour oven simmer garlic butter recipe dough roast salt whisk light sauce",
    "football": "goal keeper pitch tackle corner league striker referee pass star match penalty",
    "music": "chord melody tempo violin pitch choir scale rhythm piano concert note harmony",
    "sailing": "mast keel tide harbor knot anchor wind rudder deck salt chart hull",
}
COMMON = "the a of and to in is it that was for on with as at by very new good day time people year way"
rng = np.random.default_rng(0)


def write(topic: str) -> str:
    """A stand-in document: a third of its 40 to 200 words are about the topic."""
    length = rng.integers(40, 200)
    own, common = rng.choice(TOPICS[topic].split(), length), rng.choice(COMMON.split(), length)
    return " ".join(np.where(rng.random(length) < 1 / 3, own, common))


# The map sees four of the five topics.
topics, new_topics = np.repeat(list(TOPICS)[:4], 150), np.repeat(list(TOPICS), 40)
vectorizer = CountVectorizer(vocabulary=sorted({*" ".join([COMMON, *TOPICS.values()]).split()}))
counts = vectorizer.transform(map(write, topics))

# Raw counts go in: no tf-idf and no list of stop words.
model = nembed.PSNE().fit(counts)
nembed.plot(model, topics, "topics.png")
for topic, words in nembed.explain(counts, topics, feature_names=vectorizer.vocabulary, top=4).items():
    print(f"words of {topic}:", *(marker.feature for marker in words))
model.set_labels(topics).save("topics.nembed")

placed = nembed.load("topics.nembed").place(vectorizer.transform(map(write, new_topics)))
unseen = new_topics == "sailing"
print(f"known topics, accuracy: {np.mean((placed.labels['label'] == new_topics)[~unseen]):.2f}")
print(f"unseen topic, AUC of novelty: {roc_auc_score(unseen, placed.novelty):.2f}")
print(f"unseen topic, marked as novel: {placed.is_novel[unseen].mean():.2f}")
