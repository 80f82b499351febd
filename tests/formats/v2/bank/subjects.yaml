- slug: arts
  name: Arts
- slug: empty
  name: Empty
- slug: optics
  name: Optics
- slug: science
  name: Science
  children:
    - slug: algebra
      name: Algebra
