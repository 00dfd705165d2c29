// Draws a map's points with WebGL.

import { scatterHash } from "./geometry.js";

const VERTEX_SHADER = `#version 300 es
uniform vec4 rows[3];
uniform vec2 screen;
uniform float diameter;
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 color;
out vec3 tint;
out float radius;
void main() {
  vec4 point = vec4(position, 1.0);
  vec2 pixel = vec2(dot(rows[0], point), dot(rows[1], point));
  float depth = dot(rows[2], point);
  gl_Position = vec4((2.0 * pixel / screen - 1.0) * vec2(1.0, -1.0), 0.9 * depth, 1.0);
  radius = 0.5 * diameter * (1.0 - 0.3 * depth);
  gl_PointSize = 2.0 * radius + 1.0;
  tint = color.rgb;
}`;

const FRAGMENT_SHADER = `#version 300 es
precision mediump float;
uniform float opacity;
in vec3 tint;
in float radius;
out vec4 pixel;
void main() {
  float cover = min(1.0, radius + 0.5 - length(gl_PointCoord - 0.5) * (2.0 * radius + 1.0));
  if (cover < 0.12) discard;
  pixel = vec4(tint, 1.0) * cover * opacity;
}`;

export class PointLayer {
  /** How many samples are in front; the rest of the order is the background. */
  front = 0;

  /** @param {WebGL2RenderingContext} gl @param {Float32Array} positions */
  constructor(gl, positions) {
    this.gl = gl;
    this.count = positions.length / 3;
    this.program = gl.createProgram();
    for (const [kind, source] of /** @type {const} */ ([
      [gl.VERTEX_SHADER, VERTEX_SHADER],
      [gl.FRAGMENT_SHADER, FRAGMENT_SHADER],
    ])) {
      const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
    }
    gl.linkProgram(this.program);
    gl.useProgram(this.program);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, positions, gl.STATIC_DRAW);
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.vertexAttribPointer(1, 4, gl.UNSIGNED_BYTE, true, 0, 0);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    [0, 1].forEach((attribute) => gl.enableVertexAttribArray(attribute));
    gl.enable(gl.BLEND);
    // In a random order no class covers another, and any first part is a fair picture of the whole.
    this.shuffled = new Uint32Array(this.count);
    for (let i = 0; i < this.count; i++) {
      const other = Math.floor(scatterHash(~i) * (i + 1));
      this.shuffled[i] = this.shuffled[other];
      this.shuffled[other] = i;
    }
  }

  /** @param {Uint32Array} colors Each sample's RGBA bytes. An alpha of 0 sends it to the background. */
  setColors(colors) {
    const { gl } = this;
    const order = new Uint32Array(this.count);
    let [front, back] = [0, this.count];
    for (const sample of this.shuffled) order[colors[sample] >>> 24 ? front++ : --back] = sample;
    this.front = front;
    gl.bufferData(gl.ARRAY_BUFFER, colors, gl.DYNAMIC_DRAW);
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, order, gl.DYNAMIC_DRAW);
  }

  /**
   * Draws the part of the samples between the shares `from` and `to`, over the parts before it.
   * @param {import("./geometry.js").Camera} camera @param {number} radius @param {number} from @param {number} to
   */
  draw(camera, radius, from, to) {
    const { gl, count, front } = this;
    const uniform = (/** @type {string} */ name) => gl.getUniformLocation(this.program, name);
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    if (from === 0) gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniform4fv(uniform("rows"), camera.matrix().flat());
    gl.uniform2f(uniform("screen"), camera.width, camera.height);
    gl.uniform1f(uniform("diameter"), (2 * radius * gl.drawingBufferWidth) / camera.width);
    gl.uniform1f(uniform("opacity"), camera.solid ? 1 : Math.min(0.9, 0.55 + 0.2 * radius));
    /** @param {number} start @param {number} size */
    const drawPart = (start, size) => {
      const [first, last] = [Math.round(from * size), Math.round(to * size)];
      if (last > first) gl.drawElements(gl.POINTS, last - first, gl.UNSIGNED_INT, 4 * (start + first));
    };
    if (camera.solid) gl.enable(gl.DEPTH_TEST);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    drawPart(0, front);
    gl.disable(gl.DEPTH_TEST);
    // This blend goes under all that is already there.
    gl.blendFunc(gl.ONE_MINUS_DST_ALPHA, gl.ONE);
    drawPart(front, count - front);
  }
}
