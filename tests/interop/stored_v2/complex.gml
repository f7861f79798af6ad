graph [
  simplex_dimension 3
  node [
    id 0
    label "a"
    simplices "0/4 1/2"
  ]
  node [
    id 1
    label "b"
    simplices "0/4 2/3"
  ]
  node [
    id 2
    label "c"
    simplices "0/4 3/3"
  ]
  node [
    id 3
    label "d"
    simplices "0/4 3/3"
  ]
  node [
    id 4
    label "e"
    simplices "1/2 3/3 4/2"
  ]
  node [
    id 5
    label "f"
    simplices "2/3 4/2"
  ]
  node [
    id 6
    label "g"
    simplices "2/3"
  ]
  node [
    id 7
    label "h"
    simplices ""
  ]
  edge [
    source 0
    target 1
  ]
  edge [
    source 0
    target 2
  ]
  edge [
    source 0
    target 3
  ]
  edge [
    source 0
    target 4
  ]
  edge [
    source 1
    target 2
  ]
  edge [
    source 1
    target 3
  ]
  edge [
    source 1
    target 5
  ]
  edge [
    source 1
    target 6
  ]
  edge [
    source 2
    target 3
  ]
  edge [
    source 2
    target 4
  ]
  edge [
    source 3
    target 4
  ]
  edge [
    source 4
    target 5
  ]
  edge [
    source 5
    target 6
  ]
]
