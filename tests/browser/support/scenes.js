export const START = { position: [0.4, 1.5, 3.5], target: [0, 0.8, 0] };

/** Nothing moves in it. */
export const stillLife = ({ position, target } = START) => `
[camera]
position = [${position}]
target = [${target}]

[[model]]
shape = "box"
scale = [8, 0.1, 8]
position = [0, -0.05, 0]
color = [0.45, 0.45, 0.5]

[[model]]
shape = "sphere"
position = [-1.1, 0.5, 0]
color = [0.75, 0.3, 0.25]

[[model]]
shape = "box"
position = [1.1, 0.5, -0.5]
rotation = [0, 30, 0]
color = [0.3, 0.65, 0.35]

[[model]]
shape = "figure"
triangles = 2000
speed = 0
`;

/** Two clients face each other in front of plain black. The one model is out of their sight. */
export const MEETING = `
[light]
background = [0, 0, 0]

[[spawn]]
position = [0, 1.6, 1.5]
target = [0, 1, -1.5]

[[spawn]]
position = [0, 1.6, -1.5]
target = [0, 1, 1.5]

[[model]]
shape = "box"
position = [8, 0.5, 0]
`;
