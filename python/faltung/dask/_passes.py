"""Several passes over an array that need not fit in memory."""

from collections.abc import Sequence
from typing import Any

import dask.array
from dask.base import clone_key, tokenize
from dask.core import flatten
from dask.delayed import Delayed
from dask.highlevelgraph import HighLevelGraph


def computed_again(image: dask.array.Array, after: Sequence[Delayed]) -> dask.array.Array:
    """The same array from copies of its tasks, which wait for `after`.

    Otherwise Dask holds every chunk from the first pass until the last, as it still does for tasks that
    cannot be copied. Its own `graph_manipulation.bind` loses dependencies, such as those of a rechunking.
    """
    try:
        from dask._task_spec import Alias, DataNode, Task, TaskRef, convert_legacy_graph
    except ImportError:
        return image
    outputs = set(flatten(image.__dask_keys__()))
    graph = image.__dask_graph__().cull(outputs)
    nodes = convert_legacy_graph(dict(graph))
    # Annotations, and the tasks of a transfer between workers, are tied to their keys.
    is_annotated = any(layer.annotations for layer in graph.layers.values())
    if is_annotated or not all(type(node).__module__ == Task.__module__ for node in nodes.values()):
        return image
    seed = tokenize([each.key for each in after])
    renamed = {key: clone_key(key, seed) for key, node in nodes.items() if not isinstance(node, DataNode)}
    tasks: dict[Any, Any] = {clone_key(key, seed): Alias(clone_key(key, seed), key) for key in outputs}
    for key, new in renamed.items():
        tasks[new] = nodes[key].substitute(renamed, key=new)
        if renamed.keys().isdisjoint(nodes[key].dependencies):
            tasks[new] = Task(new, _first, tasks[new], *(TaskRef(each.key) for each in after))
    name = clone_key(image.name, seed)
    copied = HighLevelGraph.from_collections(name, tasks, dependencies=[image, *after])
    return dask.array.Array(copied, name, image.chunks, meta=image)


def _first(value: Any, *_: Any) -> Any:
    return value
