"""Plain eager calls, which go from autograd straight to a cached plan.

On a GPU, a small step takes as long as its host's work, and the dispatcher would be most of that. Whatever
is out of the ordinary, in either direction, is left to the operators.
"""

import functools
from collections.abc import Hashable
from typing import Any

import torch
from torch._C import DispatchKey, DispatchKeySet
from torch.autograd import forward_ad
from torch.autograd.function import _SingleLevelFunction
from torch.utils.dlpack import to_dlpack

from faltung import _native
from faltung._arrays import operand
from faltung._arrays.axis_order import axis_order, dense_strides
from faltung._arrays.torch_kind import is_out_of_memory
from faltung._cache import host_settings, key_of, plans, put_back
from faltung._convolve import run_once
from faltung._taps import form_of, frozen, identity_of, on_host
from faltung.torch._derivatives import Role, gradients_of
from faltung.torch._operators import Settings, options_of, untraced


def _bits(*names: str) -> int:
    sets = (DispatchKeySet(getattr(DispatchKey, name)) for name in names)
    return int(functools.reduce(DispatchKeySet.__or__, sets).raw_repr())


#: Transforms, tracers and dispatch modes each add a key to those of the thread.
_PLAIN_THREADS = {_bits("BackendSelect"), _bits("BackendSelect", "ADInplaceOrView")}
#: Wrapped, sparse and lazily negated tensors have other keys. Those of inference mode lack autograd's.
_PLAIN_TENSORS = {
    _bits(device, f"Autocast{device}", *autograd)
    for device in (("CPU",) if torch.version.hip else ("CPU", "CUDA"))
    for autograd in ((), (f"Autograd{device}", "ADInplaceOrView"))
}
_PLAIN_CLASSES = (torch.Tensor, torch.nn.Parameter)
_REAL_TYPES = {torch.float16: "float16", torch.float32: "float32", torch.float64: "float64"}


def _view(tensor: torch.Tensor) -> _native.View:
    return _native.View.of_capsule(to_dlpack(tensor), _REAL_TYPES[tensor.dtype])


def is_plain(*tensors: torch.Tensor) -> bool:
    """Whether nothing but autograd's reverse mode would see an operator on these."""
    if (
        torch.compiler.is_compiling()
        or forward_ad._current_level >= 0
        or torch._C._is_torch_function_mode_enabled()
        or torch._C._dispatch_tls_local_include_set().raw_repr() not in _PLAIN_THREADS
    ):
        return False
    for tensor in tensors:
        if (
            type(tensor) not in _PLAIN_CLASSES
            or tensor.dtype not in _REAL_TYPES
            or torch._C._dispatch_keys(tensor).raw_repr() not in _PLAIN_TENSORS
        ):
            return False
    return True


class _Route:
    """What calls with one layout of tensors share. It names their plan, which the cache may drop."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.key: Hashable = None

    def _run_in_full(self, image: torch.Tensor, kernel: torch.Tensor) -> torch.Tensor:
        """This checks the operands, makes the plan, and knows of CUDA graphs and of a lack of memory."""
        image, kernel, options = image.detach(), kernel.detach(), options_of(self.settings)
        result = run_once(image, kernel, None, None, options)
        self.patterns = [(tensor.shape, tensor.dtype, tensor.device) for tensor in (image, kernel)]
        self.ordinal, self.has_host_taps = image.get_device(), kernel.is_cpu
        if self.key is None and result.numel() and (kernel.is_cpu or kernel.device == image.device):
            source, taps = operand(image, "image"), operand(kernel, "kernel")
            self.device, self.dtype = source.device, result.dtype
            self.result = tuple(result.shape), result.stride()
            self.order = axis_order(*self.result)
            self.gradients = [
                (each.shape, dense_strides(each.shape, "uint8", order))
                for each, order in ((source, source.axis_order()), (taps, None))
            ]
            self.key = key_of((options, form_of(taps)), source)
        return result

    def _queue(self) -> _native.Queue | None:
        """None unless the plan is known, and no CUDA graph is being captured."""
        if self.key is None:
            return None
        stream = 0 if self.ordinal < 0 else torch._C._cuda_getCurrentRawStream(self.ordinal)
        if stream and _native.capture_id(self.device, stream) is not None:
            return None
        return _native.Queue(stream)

    def _taps(self, kernel: torch.Tensor, held: Hashable) -> tuple[_native.View | None, Hashable]:
        """A view, unless a plan that has `held` has these taps, and their name. A device's get a new one."""
        if not self.has_host_taps:
            return _view(kernel), object()
        taps = on_host(kernel.numpy(force=True))
        name = identity_of(taps)
        return None if name is not None and name == held else frozen(taps, name).view, name

    def forward(self, image: torch.Tensor, kernel: torch.Tensor) -> tuple[torch.Tensor, Hashable]:
        """The result, and the name under which the plan holds the taps."""
        if (queue := self._queue()) and (entry := plans.take(self.key)):
            runner = entry.runner
            try:
                result = image.new_empty_strided(*self.result, dtype=self.dtype)
                source, out = _view(image), _view(result)
                taps, name = self._taps(kernel, runner.holds)
                if taps is None:
                    runner.native.run(source, out, queue)
                else:
                    runner.native.run_with(source, taps, out, queue)
            except (MemoryError, RuntimeError) as error:
                _raise_unless_out_of_memory(error)
            else:
                runner.holds = name
                put_back(self.key, entry)
                return result, name
        return self._run_in_full(image, kernel), None

    def backward(
        self, image: Any, kernel: Any, cotangent: torch.Tensor, name: Hashable
    ) -> list[torch.Tensor | None] | None:
        """Each operand that was saved gives the other's gradient. None if the plan cannot serve."""
        queue = self._queue()
        if queue is None or self.settings.sums_to_one:  # A plan that normalises has no kernel gradient.
            return None
        if axis_order(cotangent.shape, cotangent.stride()) != self.order:  # Another plan is faster.
            return None
        if (entry := plans.take(self.key)) is None:
            return None
        runner, given = entry.runner, _view(cotangent)
        of_image = of_kernel = None
        try:
            if kernel is not None:
                of_image = cotangent.new_empty_strided(*self.gradients[0])
                out, taps = _view(of_image), None
                if name is None or name != runner.holds:
                    taps, runner.holds = self._taps(kernel, runner.holds)
                if taps is None:
                    runner.native.adjoint(given, out, queue)
                else:
                    runner.native.adjoint_with(given, taps, out, queue)
            if image is not None:
                of_kernel = cotangent.new_empty_strided(*self.gradients[1])
                runner.native.kernel_gradient(_view(image), given, _view(of_kernel), queue)
        except (MemoryError, RuntimeError) as error:
            _raise_unless_out_of_memory(error)
            return None
        put_back(self.key, entry)
        # Autograd converts the types.
        return [of_image, of_kernel.cpu() if of_kernel is not None and self.has_host_taps else of_kernel]


def _raise_unless_out_of_memory(error: Exception) -> None:
    """The full path makes room and tries again."""
    if not isinstance(error, MemoryError) and not is_out_of_memory(error):
        raise error


@functools.lru_cache(maxsize=256)
def _route(settings: Settings, *_: Hashable) -> _Route:
    return _Route(settings)


class _Convolution(_SingleLevelFunction):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, image: torch.Tensor, kernel: torch.Tensor, route: _Route) -> torch.Tensor:
        needs = context.needs_input_grad
        context.save_for_backward(image if needs[1] else None, kernel if needs[0] else None)
        context.set_materialize_grads(False)
        result, name = route.forward(image, kernel)
        context.call = route, name
        return result

    @staticmethod
    def backward(context: Any, cotangent: torch.Tensor | None) -> tuple[torch.Tensor | None, ...]:
        if cotangent is None:
            return None, None, None
        (route, name), saved = context.call, context.saved_tensors
        found = None
        if not torch.is_grad_enabled() and is_plain(cotangent, *[each for each in saved if each is not None]):
            found = _backward(route, *saved, cotangent, name)
        if found is None:
            settings, needs = route.settings._replace(sums_to_one=False), context.needs_input_grad
            found = gradients_of(Role.COTANGENT, settings, route.patterns, saved, needs, cotangent)
        return *found, None


def _convolve(image: torch.Tensor, kernel: torch.Tensor, settings: Settings) -> torch.Tensor:
    """For plain tensors. The route depends on all that the plan's key does."""
    ordinal = image.get_device()
    route = _route(
        settings,
        *(image.shape, image.stride(), image.dtype, ordinal, kernel.shape, kernel.dtype, kernel.get_device()),
        torch._C._cuda_getCurrentRawStream(ordinal) if ordinal >= 0 else host_settings(),
    )
    if torch.is_grad_enabled() and (image.requires_grad or kernel.requires_grad):
        return _Convolution.apply(image, kernel, route)
    return route.forward(image, kernel)[0]


_backward = untraced(_Route.backward)
convolve_plainly = untraced(_convolve)
