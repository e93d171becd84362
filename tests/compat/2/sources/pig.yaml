game: Pig
by: Traditional, first described by John Scarne
about: Roll as often as you dare and bank the total, but a 1 loses it. The first to bank 100 wins.

declarations:
  - const: goal
    is: 100

  - sides: [red, blue]
  - field: Side.score
    type: 0..goal + 5
  - var: at_stake
    type: 0..goal + 5
    traits: reset after turn
  - var: turn_over
    type: yes/no
    traits: reset after turn

  - window: rolling
  - explain: rolling
    do: 'ask: "roll on, or hold what you have"'

  - procedure: play
    do: |
      repeat:
        for side in Side:
          turn(side)

  - procedure: turn
    parameters: {side: Side}
    do: |
      while not turn_over:
        offer rolling to side

  - action: throw
    during: rolling
    saying: roll the die
    do: |
      require actor.score + at_stake < goal
      let die = roll(d6)
      if die == 1:
        log "A 1! {actor} loses {at_stake} point(s) and stays on {actor.score}."
        turn_over = yes
      else:
        at_stake += die
        log "A {die} makes {at_stake} this turn."

  - action: hold
    during: rolling
    saying: hold
    do: |
      actor.score += at_stake
      log "{actor} banks {at_stake} point(s) and has {actor.score}."
      turn_over = yes

  - victory:
      - after: hold
        endings:
          - winner: actor
            label: goal reached
            when: actor.score >= goal

  - of: side in Side
    look: 'score "Banked": "{side.score} of {goal}"'
  - look: 'figure "At stake": at_stake'
