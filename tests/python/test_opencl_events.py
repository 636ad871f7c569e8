import numpy as np
import pytest

import faltung
import libraries
from oracle import assert_close, convolved, random

cl = pytest.importorskip("pyopencl")
IMAGE = random((20, 24))
KERNEL = random((3, 3), seed=1)
COMPLETE = cl.command_execution_status.COMPLETE


@pytest.fixture
def put():
    return libraries.load("pyopencl").put


def write_after_gate(x, values):
    """Queues a write elsewhere that starts once the returned event is set."""
    gate, queue = cl.UserEvent(x.context), cl.CommandQueue(x.context)
    x.add_event(cl.enqueue_copy(queue, x.data, values.data, wait_for=[gate]))
    queue.flush()
    return gate


def test_work_waits_for_the_events_of_its_input_and_leaves_its_own(put):
    x, source = put(0 * IMAGE), put(IMAGE)
    faltung.convolve(x, KERNEL).finish()
    gate = write_after_gate(x, source)
    try:
        results = [faltung.convolve(x, KERNEL) for _ in range(20)]
        assert results[0].events[0].command_execution_status != COMPLETE
    finally:
        gate.set_status(COMPLETE)
    assert_close(results[-1].get(cl.CommandQueue(x.context)), convolved(IMAGE, KERNEL))


def test_a_pending_upload_does_not_block_the_call(put):
    x = put(0 * IMAGE)
    faltung.convolve(x, KERNEL).finish()
    gate, queue = cl.UserEvent(x.context), cl.CommandQueue(x.context)
    x.add_event(cl.enqueue_copy(queue, x.data, IMAGE, wait_for=[gate], is_blocking=False))
    queue.flush()
    try:
        result = faltung.convolve(x, KERNEL)
        assert any(isinstance(event, cl.NannyEvent) for event in x.events)
    finally:
        gate.set_status(COMPLETE)
    assert_close(result.get(), convolved(IMAGE, KERNEL))


def test_runs_of_a_plan_take_turns_across_queues(put):
    x, source, other = put(0 * IMAGE), put(IMAGE), put(IMAGE)
    plan, queue = faltung.ConvolutionPlan(x, KERNEL), cl.CommandQueue(x.context)
    plan(x).finish()
    gate = write_after_gate(x, source)
    try:
        first, second = plan(x), plan(other, stream=queue)
        assert second.queue == queue
        assert second.events[0].command_execution_status != COMPLETE
    finally:
        gate.set_status(COMPLETE)
    assert np.array_equal(second.get(), first.get())


def test_another_queue_is_flushed_before_its_events_are_awaited(put):
    flushed = []

    class Watched(cl.CommandQueue):
        def flush(self):
            flushed.append(self)
            super().flush()

    x = put(IMAGE)
    plan, watched = faltung.ConvolutionPlan(x, KERNEL), Watched(x.context)
    plan(x.with_queue(watched))
    assert not flushed
    for awaits_it in (
        lambda: plan(x),
        lambda: plan(x, out=put(IMAGE).with_queue(watched)),
        lambda: plan(x.with_queue(watched), stream=x.queue),
    ):
        awaits_it().finish()
        assert flushed.pop() is watched


def test_what_is_refused(put):
    x = put(IMAGE)
    foreign = cl.CommandQueue(cl.Context(x.context.devices))
    read_only = cl.Buffer(x.context, cl.mem_flags.READ_ONLY, x.nbytes)
    for arguments, message in [
        ({"x": x.with_queue(None)}, "has no queue"),
        ({"stream": foreign}, "another context"),
        ({"out": cl.array.empty(foreign, x.shape, x.dtype)}, "different OpenCL contexts"),
        ({"out": cl.array.Array(x.queue, x.shape, x.dtype, data=read_only)}, "read-only"),
    ]:
        with pytest.raises(ValueError, match=message):
            faltung.convolve(**{"x": x, "k": KERNEL} | arguments)
