graph [
  directed 1
  multigraph 1
  layer_order "[&#34;work&#34;, &#34;lunch&#34;, &#34;gym&#34;, &#34;family&#34;]"
  node [
    id 0
    label "a"
  ]
  node [
    id 1
    label "b"
  ]
  node [
    id 2
    label "c"
  ]
  node [
    id 3
    label "d"
  ]
  node [
    id 4
    label "e"
  ]
  edge [
    source 0
    target 1
    key "work"
    layer "work"
  ]
  edge [
    source 0
    target 1
    key "lunch"
    layer "lunch"
  ]
  edge [
    source 1
    target 0
    key "work"
    layer "work"
  ]
  edge [
    source 1
    target 0
    key "family"
    layer "family"
  ]
  edge [
    source 1
    target 2
    key "work"
    layer "work"
  ]
  edge [
    source 2
    target 3
    key "work"
    layer "work"
  ]
  edge [
    source 2
    target 4
    key "family"
    layer "family"
  ]
  edge [
    source 3
    target 0
    key "lunch"
    layer "lunch"
  ]
]
