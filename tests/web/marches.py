"""A tiny wargame: a1 has three guards who are twins and a scout, and b1 has room for three."""

MARCHES = """
game "Marches"
sides red, blue
grid Cell(x: 1..4, y: 1..3)
table Kind: guard, scout, archer, lancer, cook, smith
piece Man up to 9:
  at: Cell
  kind: Kind
  moved: yes/no
describe man: Man as "{man.kind}"
var battle: Cell or none
window marching

value men_in(cell: Cell) gives set of Man = man in Man where man.at == cell
value is_near(one: Cell, other: Cell) = one != other and abs(one.x - other.x) < 2 and abs(one.y - other.y) < 2

action march(man in Man where not man.moved, to in Cell where is_near(man.at, to)) during marching
    saying "march {man} to {to}":
  require count(men_in(to)) < 3
  man.at = to
  man.moved = yes

action disband(man in Man) during marching saying "disband {man}":
  remove man

action rest(man in Man where man.kind == scout, hours in 1..1) during marching saying "rest {man}":
  man.moved = yes

procedure play:
  repeat 3: new Man(at: a1, kind: guard)
  new Man(at: a1, kind: scout)
  new Man(at: b2, kind: guard)
  for kind in [archer, lancer, cook, smith]: new Man(at: d3, kind: kind)
  offer marching to red until pass
  battle = a1
  repeat 2:
    red chooses tired in men_in(a1) saying "tire {tired}"
    remove tired
  red chooses last in 1..2
  draw "over"

look of cell in Cell: column: cell.x, row: cell.y
look of man in Man: shape: "block", in: man.at, label: man, together: marching
look of cell in Cell where cell == battle: spotlight: "Battle at {cell}", pile "Red": men_in(cell)
"""
