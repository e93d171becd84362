"""Writes small games with secrets in every place that can hold one.

Compiling is dear, so a game holds several stories, and its first decision picks one. Everyone is asked or
hears a decision between any two steps of a story, so all that a seat sees shows in its views. No open
decision stands in a branch, since a seat that hears one is taken to know which branch it is.
"""

from itertools import count
from random import Random

DECK, STOCK = ["ace", "king", "king", "queen"], ["jack", "ten"]
_PARTS = f"""
table Card: ace, king, queen, jack, ten
table Spot: north, south
var deck: list of Card up to 60 = [{", ".join(DECK)}], hidden
var stock: list of Card up to 60 = [{", ".join(STOCK)}], hidden
var pile: list of Card up to 60
var laid: set of Card
var pouch: set of Card, hidden
var buried: Card or none, hidden
var code: 0..2, hidden, clamped
var score: 0..2, clamped
field Side.hand: list of Card up to 60, seen by it
field Side.kept: set of Card, seen by it
field Side.held: Card or none, seen by it
field Side.plan: 0..2, seen by it, clamped
field Side.mark[Spot]: 0..2, seen by it, clamped
field Spot.guard: Side or none
field Spot.gold: 0..2, seen by it.guard, clamped
piece Token up to 8:
  owner: Side
  raised: yes/no
  rank: 0..2, seen by everyone if it.raised else it.owner
value top gives Card or none = first(deck)
value strength(side: Side) gives number = side.plan + code
procedure drawn gives Card or none: return take(deck)
procedure hand_over(card: Card or none, side: Side): side.hand += card
procedure bounded(figure: number) gives 0..2:
  if figure >= 2: return 2
  return max(figure, 0)
procedure beat: red chooses tick in 1..1
strategy "Goes by all that it knows":
  choose call when me knows code: prefer highest call * code
  choose call when me knows deck: prefer call == count(c in deck where c == king)
  choose call when me knows buried: prefer call == 1 and buried == king
  choose call when me knows side_after(me).hand: prefer call == 1 and king in side_after(me).hand
  choose call when me knows north.gold: prefer call == north.gold
"""


class Scope:
    def __init__(self, sides, cards=(), figures=(), lists=(), is_open=True, actor=None):
        self.sides, self.cards, self.figures, self.lists = [*sides], [*cards], [*figures], [*lists]
        # Whether everyone can tell that these steps run; and whose private steps they are.
        self.is_open, self.actor = is_open, actor

    def inner(self, **changes):
        return Scope(**{**vars(self), **changes})


def indented(lines):
    return ["  " + line for line in lines]


class Writer:
    """With `only_cards`, cards are moved, and never copied or lost."""

    def __init__(self, seed, only_cards=False):
        self.dice, self.only_cards, self._numbers = Random(seed), only_cards, count(1)
        self.seats = ["red", "blue", "green"][: 2 + seed % 2]
        self.stories, self._extras = [], []

    def game(self, stories):
        self.stories = [self._story() for _ in range(stories)]
        lines = ['game "Secrets"', f"sides {', '.join(self.seats)}", _PARTS, "procedure play:"]
        lines.append(f"  red chooses story in 0..{stories - 1}")
        lines += [f"  if story == {number}: story{number}()" for number in range(stories)]
        lines.append('  draw "over"')
        for number, story in enumerate(self.stories):
            lines += [f"procedure story{number}:", *story]
        return "\n".join(lines) + "\n"

    def one(self, *things):
        thing = self.dice.choice(things)
        return thing() if callable(thing) else thing

    def name(self, stem):
        return f"{stem}{next(self._numbers)}"

    def _story(self):
        """Its steps, and then the actions and procedures that only it uses."""
        scope, self._extras, lines = Scope(self.seats), [], ["shuffle deck"]
        # Its steps keep to a few places, so that each meets what the others have left.
        self._lists = ["deck", "{}.hand", self.one("stock", "{}.hand", "deck")]
        self._sets = self.one([], [], ["pouch"], ["{}.kept"])
        self._cells = self.dice.sample(["code", "{}.plan", "{}.mark[north]", "north.gold"], 2)
        self._slot, self._is_of_cards = (
            self.one("buried", "{}.held"),
            self.only_cards or self.one(True, False),
        )
        if self.dice.random() < 0.7:
            lines += [f"{seat}.hand += take(deck)" for seat in self.seats[:2]]
        if self.only_cards:
            lines.append("shuffle stock")
        else:
            lines += [f"{cell.format(self.side(scope))} = roll(d2)" for cell in self._cells]
        # Only a seat that knows something can be seen to forget it.
        for _ in range(self.dice.randrange(3)):
            known = self.one("deck", "first(deck)") if self._is_of_cards else self.cell(scope)
            lines.append(f"show {known} to {self.side(scope)}")
        for _ in range(self.dice.randint(3, 6)):
            lines += ["beat()", *self.step(scope, 2)]
        lines += [f"{seat} chooses call in 0..2" for seat in self.seats[:2]]
        # A guess that is played out then shows what it took the local names to be.
        lines += [f'log "{{openly({name})}}"' for name in scope.cards + scope.figures + scope.lists]
        lines.append(f'if {self.test(scope)}: {self.one("red", "blue")} wins "luck"')
        return indented(lines) + self._extras

    # Expressions

    def side(self, scope):
        return scope.actor or self.one(*scope.sides)

    def hidden_list(self, scope):
        return self.one(*self._lists).format(self.side(scope))

    def things(self, scope):
        return self.one(*self._lists, *self._sets * 2, *scope.lists * 2).format(self.side(scope))

    def card(self, scope):
        things = self.things(scope)
        return self.one(
            *scope.cards * 4,
            *(self._slot.format(self.side(scope)), "top", self.one("ace", "king")),
            *(f"first({things})", f"last({things})", f"random({things})"),
            lambda: f"(ace if {self.test(scope)} else king)",
        )

    def cell(self, scope):
        return self.one(*self._cells).format(self.side(scope))

    def figure(self, scope):
        return self.one(
            *scope.figures * 4,
            *[self.cell(scope)] * 4,
            *("roll(d2)", "roll(d2)", "random(0..2)", "1", f"2 - {self.cell(scope)}"),
            f"min(2, strength({self.side(scope)}))",
            f"min(2, count(c in {self.things(scope)} where c == king))",
            "max((t.rank for t in Token), default: 0)",
        )

    def test(self, scope):
        if self.only_cards:
            return self.one("roll(d2) == 1", f"first({self.hidden_list(scope)}) == king")
        return self.one(
            "roll(d2) == 1",
            lambda: f"{self.figure(scope)} == 1",
            lambda: f"{self.card(scope)} == king",
            f"king in {self.things(scope)}",
        )

    # Steps

    def step(self, scope, depth):
        kinds = [self.move] * 3 * self._is_of_cards + [self.look] * 2
        kinds += [] if self.only_cards else [*[self.store] * 4, self.bind, self.bind, self.change_sight]
        kinds += [self.choose, self.choose] * scope.is_open
        kinds += [self.branch] * 2 * max(depth, 0)
        kinds += [self.act, self.private] * (depth == 2)
        return self.dice.choice(kinds)(scope, depth - 1)

    def block(self, scope, depth, **changes):
        return indented(self.step(scope.inner(**changes), depth))

    def move(self, scope, _):
        source, side, card = self.hidden_list(scope), self.side(scope), self.name("card")
        target = self.one("pile", *(one for one in ("deck", "stock", f"{side}.hand") * 2 if one != source))
        which = self.one(f"random({source})", f"last({source})", f"first({source})")
        return self.one(
            [f"{target} += take({source})"],
            [f"{target} += take({source})"],
            [f"hand_over(drawn(), {side})"],
            [f"let {card} = {which}", f"{source} -= {card}", f"{target} += {card}"],
            [f"let {card} = take({source})", *["beat()"] * scope.is_open, f"{target} += {card}"],
            [f"{target} += {source}", f"{source} = []"],
            ["deck += pile", "pile = []", "shuffle deck"],
            [f"shuffle {source}"],
        )

    def look(self, scope, _):
        to, things = self.one("", *(f" to {side}" for side in scope.sides)), self.hidden_list(scope)
        if self.only_cards:
            return [
                f"show {self.one(things, f'first({things})', f'last({things})', f'random({things})')}{to}"
            ]
        cards = [self.things(scope), self.card(scope), *scope.cards]
        thing = self.one(*cards if self._is_of_cards else [self.cell(scope), *scope.figures])
        may_be_logged = "roll" not in thing and "random" not in thing
        return [self.one(f"show {thing}{to}", *[f'log "It is {{{thing}}}."{to}'] * may_be_logged)]

    def store(self, scope, _):
        side, things, card, figure = (
            self.side(scope),
            self.things(scope),
            self.card(scope),
            self.figure(scope),
        )
        cards = [
            f"{self._slot.format(side)} = {self.one(card, 'take(deck)')}",
            f"{things} {self.one('+=', '-=')} {card}",
            f"{self.one('pile', 'laid')} {self.one('+=', '+=', '-=')} {self.one(card, things)}",
            f"{things} {self.one('=', '+=', '-=')} {self.things(scope)}",
            *(f"{name} = {card}" for name in scope.cards),
            *(f"shuffle {name}" for name in scope.lists),
        ]
        figures = [
            *[f"{self.cell(scope)} {self.one('=', '=', '+=', '-=')} {figure}"] * 4,
            f"score {self.one('=', '+=')} {figure}",
            f"{side}.mark[north if {self.test(scope)} else south] = 1",
            f"let {self.name('token')} = new Token(owner: {side}, rank: {figure})",
            *(f"{name} = {figure}" for name in scope.figures),
        ]
        return [self.one(*cards if self._is_of_cards else figures)]

    def bind(self, scope, _):
        figure, things = self.figure(scope), self.things(scope)
        cards = [
            (scope.cards, "Card or none", self.one(self.card(scope), "drawn()", "take(deck)")),
            (scope.lists, "list of Card up to 60", self.one(things, f"c in {things} where c != king")),
        ]
        figures = [(scope.figures, "0..2", self.one(figure, f"bounded({figure})"))]
        names, kind, value = self.one(*cards if self._is_of_cards else figures)
        names.append(self.name("name"))
        return [f"let {names[-1]}: {kind} = {value}"]

    def change_sight(self, scope, _):
        place = (
            self.one(self.hidden_list(scope), self._slot.format("red"))
            if self._is_of_cards
            else self.cell(scope)
        )
        return [
            self.one(
                f"north.guard = {self.one('none', *scope.sides)}",
                f"reveal {place}{self.one('', f' to {self.side(scope)}')}",
                f"conceal {place}",
                "for t in Token: t.raised = not t.raised",
            )
        ]

    def choose(self, scope, _):
        side, how, name = self.side(scope), self.one("", "secretly "), self.name("pick")
        target = self.one("pile", "deck", "stock", f"{self.one(*(s for s in self.seats if s != side))}.hand")
        moved = [f"  {side}.hand -= {name}", f"  {target} += {name}"]
        ways = [
            [f"{side} {how}may choose {name} in {side}.hand:", *moved],
            [f"{side} {how}may choose up to 2 of {side}.hand as {name}:", *moved],
        ]
        if self._is_of_cards:
            return self.one(*ways)
        scope.figures.append(self.name("name"))
        return [f"{side} {how}chooses {name} in 0..2", f"let {scope.figures[-1]}: 0..2 = {name}"]

    def branch(self, scope, depth):
        def block():
            return self.block(scope, depth, is_open=False)

        def early_exit():
            steps = [f"if {self.test(bare)}: return", *self.step(bare, depth)]
            self._extras += [f"procedure {(name := self.name('errand'))}:", *indented(steps)]
            return [f"{name}()"]

        bare, jump = Scope(self.seats, is_open=False), self.one("break", "skip")
        return self.one(
            lambda: [f"if {self.test(scope)}:", *block()],
            lambda: [f"if {self.test(scope)}:", *block(), "else:", *block()],
            lambda: [
                f"repeat {'roll(d2) - 1' if self.only_cards else f'min(1, {self.figure(scope)})'}:",
                *block(),
            ],
            lambda: ["repeat 1:", f"  if {self.test(scope)}: {jump}", *block()],
            lambda: [f"for each in {self.hidden_list(scope)} where each == ace:", *block()],
            early_exit,
        )

    def act(self, scope, _):
        window = self.name("window")
        self._extras += [f"window {window}", *self._action(window), *self._action(window)]
        return [f"offer {window} to {self.side(scope)} or pass"]

    def _action(self, window):
        start, during = f"action {self.name('deed')}", f"{self.one('', 'secretly ')}during {window}:"
        own, target = Scope(self.seats, is_open=False, actor="actor"), self.one("deck", "stock", "pile")
        figures = ["figure"] * (not self.only_cards)
        return self.one(
            [f"{start}(card in actor.hand) {during}", "  actor.hand -= card", f"  {target} += card"],
            lambda: [f"{start} {during}", *self.block(own, 0)],
            lambda: [f"{start}(figure: 0..2) {during}", *self.block(own, 0, figures=figures)],
        )

    def private(self, scope, _):
        if self.dice.random() < 0.5:
            side = self.side(scope)
            inner = scope.inner(actor=side)
            steps = [*self.step(inner, 0), f"{side} chooses {self.name('tick')} in 1..1"]
            return [f"draft by {side}:", *indented(steps)]
        name = self.name("pick")
        ways = [
            ["side.hand += take(deck)"],
            [f"side may choose {name} in side.hand:", f"  side.hand -= {name}", f"  pile += {name}"],
            [f"side may choose {name} in side.hand:", f"  side.hand -= {name}", f"  stock += {name}"],
        ]
        if not self.only_cards:
            ways += [[f"side chooses {name} in 0..2", f"side.plan = {name}"], ["side.mark[north] = code"]]
        steps = [*self.one(*ways), f"side chooses {self.name('tick')} in 1..1"]
        return ["simultaneously for side in Side:", *indented(steps)]
