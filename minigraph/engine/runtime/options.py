"""Settings for a session or a run. Timeouts and optimizers matter; devices and threads do not."""

from dataclasses import asdict, dataclass, field
from typing import ClassVar


@dataclass(slots=True, eq=False)
class GPUOptions:
    allow_growth: bool = False
    per_process_gpu_memory_fraction: float = 0.0
    visible_device_list: str = ""


@dataclass(slots=True, eq=False)
class OptimizerOptions:
    L0: ClassVar[int] = -1
    L1: ClassVar[int] = 0
    opt_level: int = L1
    do_constant_folding: bool = False
    do_common_subexpression_elimination: bool = False
    do_function_inlining: bool = False


@dataclass(slots=True, eq=False)
class RewriterConfig:
    DEFAULT: ClassVar[int] = 0
    ON: ClassVar[int] = 1
    OFF: ClassVar[int] = 2
    disable_meta_optimizer: bool = False
    constant_folding: int = DEFAULT
    arithmetic_optimization: int = DEFAULT
    loop_optimization: int = DEFAULT
    dependency_optimization: int = DEFAULT


@dataclass(slots=True, eq=False)
class GraphOptions:
    optimizer_options: OptimizerOptions = field(default_factory=OptimizerOptions)
    rewrite_options: RewriterConfig = field(default_factory=RewriterConfig)

    def _turned_off(self) -> frozenset[str]:
        """The names of the optimizer's passes that these options turn off."""
        options = asdict(self.rewrite_options)
        names = {name for name, toggle in options.items() if toggle == RewriterConfig.OFF}
        if self.rewrite_options.disable_meta_optimizer:
            names.add("meta_optimizer")
        if self.optimizer_options.opt_level == OptimizerOptions.L0:
            names.add("runtime")
        return frozenset(names)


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
