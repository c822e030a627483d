"""Settings for a session or a run. Only timeouts matter here: the rest tune devices and threads."""

from dataclasses import dataclass, field
from typing import ClassVar


@dataclass(slots=True, eq=False)
class GPUOptions:
    allow_growth: bool = False
    per_process_gpu_memory_fraction: float = 0.0
    visible_device_list: str = ""


@dataclass(slots=True, eq=False)
class OptimizerOptions:
    """The graph always runs as written, which is TensorFlow's level L0."""

    L0: ClassVar[int] = -1
    opt_level: int = L0


@dataclass(slots=True, eq=False)
class RewriteOptions:
    disable_meta_optimizer: bool = True


@dataclass(slots=True, eq=False)
class GraphOptions:
    optimizer_options: OptimizerOptions = field(default_factory=OptimizerOptions)
    rewrite_options: RewriteOptions = field(default_factory=RewriteOptions)


@dataclass(slots=True, eq=False)
class ConfigProto:
    operation_timeout_in_ms: int = 0
    inter_op_parallelism_threads: int = 0
    intra_op_parallelism_threads: int = 0
    use_per_session_threads: bool = False
    allow_soft_placement: bool = False
    log_device_placement: bool = False
    device_count: dict[str, int] = field(default_factory=dict)
    gpu_options: GPUOptions = field(default_factory=GPUOptions)
    graph_options: GraphOptions = field(default_factory=GraphOptions)


@dataclass(slots=True, eq=False)
class RunOptions:
    timeout_in_ms: int = 0
    report_tensor_allocations_upon_oom: bool = False
