declarations:
  - test: rolls add up, and holding banks them and ends the turn
    do: |
      play()
      dice 4, 6
      red chooses throw
      red chooses throw
      expect red.score == 0
      red chooses hold
      expect red.score == 10
      expect deciding == blue and at_stake == 0

  - test: a 1 loses the turn's points, but not the bank
    do: |
      given red.score = 20
      play()
      dice 5, 1
      red chooses throw
      red chooses throw
      expect red.score == 20
      expect deciding == blue and at_stake == 0

  - test: a side may hold without rolling
    do: |
      play()
      red chooses hold
      blue chooses hold
      expect deciding == red

  - test: 99 is not enough
    do: |
      given red.score = 95
      play()
      dice 4
      red chooses throw
      expect red can choose throw
      red chooses hold
      expect not game_over

  - test: a side with enough to win must hold, and wins only then
    do: |
      given red.score = 95
      play()
      dice 5
      red chooses throw
      expect red cannot choose throw
      red chooses hold
      expect red wins "goal reached"

  - test: a side may overshoot the goal
    do: |
      given red.score = 99
      play()
      dice 6
      red chooses throw
      red chooses hold
      expect red wins "goal reached"
