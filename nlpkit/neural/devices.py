"""Where a model runs, and how much the libraries may say."""

import torch
import transformers

from nlpkit.neural.options import DeviceOptions
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.resources import Resources
from nlpkit.text.subwords import limit_threads


def start(options: DeviceOptions, resources: Resources) -> torch.device:
    """Set the libraries up for a job, and choose its device."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.set_num_threads(resources.cores)
    limit_threads(resources)
    gpu = torch.accelerator.current_accelerator(check_available=True)
    if options.device == "auto":
        return gpu or torch.device("cpu")
    device = torch.device(options.device)
    is_present = gpu and device.type == gpu.type and (device.index or 0) < torch.accelerator.device_count()
    if device.type != "cpu" and not is_present:
        raise NlpkitError(f"--device {device}: PyTorch finds no such GPU here. Use --device cpu.")
    return device
