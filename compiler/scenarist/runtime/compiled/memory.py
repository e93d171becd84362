"""The part of memory that is the same in every game: 8-byte slots, by address.

After these come the world (all that a game's text can change), the constant data, the stack and
the log. The state of a game is everything from `STATE` to the world's end, and the stack in use.
"""

from enum import IntEnum

from scenarist.support import limits


class Slot(IntEnum):
    # Set by the host, or read by it; no part of the state.
    FAULT_SITE = 8
    FAULT_VALUE = 16
    FAULT_FRAME = 24
    STOP_AT = 32  # A seat's choice pauses the game once this many decisions have been made.
    REPLY = 40  # An option's index, AGAIN, BY_BOT or SUGGEST.
    LISTENERS = 48  # A bit for each seat that wants a log. Bit 0 is a spectator who sees all.
    VIEWER = 56
    LOG_END = 64
    LOG_LIMIT = 72
    STACK = 80
    STACK_ROOM = 88
    QUEUE_NEXT = 96  # Outcomes of chance that the host has fixed. With QUEUE_END at 0, none are.
    QUEUE_END = 104
    PLAYED = 112
    PLAYED_DECISIONS = 120
    LISTING = 128
    STREAM = 136
    TEST_STEP = 144
    TEST_ROOT = 152
    TEST_FRAME = 160
    TEST_PINS = 168
    DICE_NEXT = 176
    DICE_END = 184
    DRAWS_END = 192
    TEST_REPLIES = 200
    HOSTED = 208  # A bit for each seat whose choices always pause the game.
    ADVISED = 216  # A bit for each seat whose built-in bot follows the game's strategy.
    SUGGESTED = 224  # The index of the option that the built-in bot would take.
    GUESSER = 232  # The seat that has guessed at the secrets, until the game goes on.
    WORK = 240  # Steps since the last decision. A remembered value saves some, so it is no part of the state.
    FOLLOW = 248  # Whether a game that starts keeps track of what each seat knows: 0, KNOWLEDGE or WATCH.

    UNWINDING = 256
    ENDING = 264
    WINNERS = 272
    DECISIONS = 280
    WAITING = 288
    CHOOSER = 296
    OPTIONS = 304
    MAY_PASS = 312
    STACK_TOP = 320
    FUEL = 328
    DEPTH = 336
    MUTED = 344  # The seats that a private block keeps out of the log.
    CHANCE = 352
    MIXING = 360
    ARGUMENTS = 368


STATE = 256
HEADER_END = Slot.ARGUMENTS + 8 * limits.MOST_ARGUMENTS

# While these hold 0, the host takes no part in a game and hears nothing of it.
WATCHING = (Slot.LISTENERS, Slot.HOSTED, Slot.QUEUE_END)

PAUSING, ENDED, REWINDING = 1, 2, 3
# Ask again; let the seat's built-in bot decide; have it fill SUGGESTED and ARGUMENTS, and ask again.
AGAIN, BY_BOT, SUGGEST = -1, -2, -3
# Logs how the options of a `choose`, or the pass of a window, would read; then asks again.
IN_WORDS = -4
# In a `choose` of several: lists at LISTING what may follow the picks, and asks again; takes the first way.
MORE, FIRST_WAY = -5, -6
# In place of a member: the selection is complete.
NO_MORE = -(2**31)
# The words before a list of picks. With IN_ORDER set, a listing passes over what is lower than the latest.
# It leaves the least and the most that may be picked.
IN_ORDER, LEAST, MOST = -24, -16, -8
# To WATCH is to note too whenever a secret bears on what a seat sees, so that nothing is then taken back.
KNOWLEDGE, WATCH = 1, 2
# What a secret adds to the figure of `Tag.NEWS`. A roll that had been kept back adds 1.
SECRET_NEWS = 2**16
# Among the LISTENERS: the log is to hold no displays. Only code with the entry point `answers` knows it.
WITHOUT_BOARDS = 1 << 40
LOG_BYTES = 8 * 2**20
# A call that borrows the log's memory leaves its start for a fault's message, and needs frames and listings.
ROOM_FOR_A_FAULT = ROOM_FOR_FRAMES = 2**16
ROOM_FOR_OPTIONS = 8 * limits.MOST_ROWS * limits.MOST_ARGUMENTS
QUEUE_ENTRIES = 4096


class Tag(IntEnum):
    """What an entry of the log holds. Entries are pairs of 32-bit figures: a tag and a value."""

    LINE = 1  # Starts a line for this viewer.
    TEXT = 2
    NUMBER = 3
    TRUTH = 4
    HIDDEN = 5
    LIST = 6
    ITEM = 7
    LIST_END = 8
    BOARD = 9  # Starts a display for this viewer.
    PUT = 10
    COLUMN = 11
    ROW = 12
    ROLL = 13
    SECRET_FIELD = 14
    SECRET_CELL = 15
    STATE_OF_PLAY = 16
    EXPECT_LOG = 17
    ACTION = 18
    DECISION = 19  # The choice that was made. Its seat and the parts of its answer follow.
    REMEMBERED = 24  # What the last secret cell holds, or one of its members. A ROW after it is its position.
    NEWS = 25  # How often a seat has learnt something hidden.
    UNSEEN = 26  # In a text or a look: the address of a cell that it names, and that the viewer cannot see.
    UNORDERED = 27  # In a look: the rows that follow are a set.
    TABLES = 32  # A row of the first table; the next table is 33, and so on.
