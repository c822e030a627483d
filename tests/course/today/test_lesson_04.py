"""What lesson 04 says of PyTorch's data loader."""

import time

import pytest

torch = pytest.importorskip("torch")


class Counting(torch.utils.data.Dataset):
    """Counts, across processes, the items that have been prepared."""

    def __init__(self):
        self.prepared = torch.zeros(1).share_memory_()

    def __len__(self):
        return 100

    def __getitem__(self, index):
        self.prepared += 1
        return index


@pytest.mark.slow
def test_a_worker_prepares_a_few_batches_ahead_and_no_more():
    dataset = Counting()
    # A fork is not safe once another test has started JAX's threads.
    loader = torch.utils.data.DataLoader(dataset, num_workers=1, multiprocessing_context="spawn")
    batches = iter(loader)
    for _ in range(5000):
        if dataset.prepared.item() >= 2:
            break
        time.sleep(0.02)
    assert batches._send_idx == 2  # the worker has been asked for no more
    assert dataset.prepared.item() == 2
    assert [batch.item() for batch in batches] == list(range(100))


def test_two_looks_at_a_shuffling_loader_are_two_batches():
    torch.manual_seed(0)
    pairs = [(number, number) for number in range(100)]
    loader = torch.utils.data.DataLoader(pairs, batch_size=4, shuffle=True)
    assert torch.equal(*next(iter(loader)))
    assert not torch.equal(next(iter(loader))[0], next(iter(loader))[1])
