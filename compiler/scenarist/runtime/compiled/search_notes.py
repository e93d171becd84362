"""Where a tree search keeps its notes. It borrows the log's memory, since it tells nothing."""

from enum import IntEnum


class Note(IntEnum):
    """8-byte slots, from the start of the search's area."""

    # Set by the host.
    SEAT = 0
    STACK_BYTES = 8  # The size of the paused stack, which follows the state at ROOT.
    NODES = 16  # The address of the table of nodes.
    NODE_MASK = 24  # One less than its number of entries, which is a power of two.
    # Kept by the search.
    SIMULATIONS = 32
    WORK = 40  # Decisions made in all simulations.
    NODES_USED = 48
    KEY = 56  # A hash of the answers that led here.
    PARENT = 64
    DEPTH = 72
    GROWN = 80  # Whether this simulation has left the tree.
    FIRST_NODE = 88


NODE_BYTES = 32
MOST_DEPTH = 256
LONGEST_ROLLOUT = 3000
PATH = 128
FRAME = PATH + 16 * MOST_DEPTH
LISTING = FRAME + 4096
ROOT = LISTING + 2**17
