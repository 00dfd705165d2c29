// Draws a map's points with WebGL.

import { scatterHash } from "./geometry.js";

const VERTEX_SHADER = `#version 300 es
uniform vec4 rows[3];
uniform vec2 screen;
uniform float diameter;
// Where its alpha is 1, this replaces each point's own color.
uniform vec4 ink;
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
  tint = mix(color.rgb, ink.rgb, ink.a);
}`;

const FRAGMENT_SHADER = `#version 300 es
precision mediump float;
uniform float opacity;
uniform bool isLine;
in vec3 tint;
in float radius;
out vec4 pixel;
void main() {
  float cover = isLine ? 1.0 : min(1.0, radius + 0.5 - length(gl_PointCoord - 0.5) * (2.0 * radius + 1.0));
  if (cover < 0.12) discard;
  pixel = vec4(tint, 1.0) * cover * opacity;
}`;

/** Up to this many samples that stand out get an outline. More are easy to see without. */
const MOST_OUTLINED = 20_000;

export class PointLayer {
  /** How many samples are in front; the rest of the order is the background. */
  front = 0;
  /** Whether those have an outline, and its color. */
  isOutlined = false;
  ink = [0, 0, 0, 1];
  /** How many entries follow that order: the samples that have a ring, and then the ends of the paths' segments. */
  ringed = 0;
  linked = 0;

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

  /**
   * @param {Uint32Array} colors Each sample's RGBA bytes. The higher its alpha, the nearer to the front it is drawn;
   * 0 is the background.
   * @param {{ ink: number, standsOut: boolean, ringed: Uint32Array, links: Uint32Array }} marks
   */
  setColors(colors, { ink, standsOut, ringed, links }) {
    const { gl } = this;
    const starts = new Uint32Array(257);
    for (const color of colors) starts[256 - (color >>> 24)]++;
    for (let rank = 1; rank <= 256; rank++) starts[rank] += starts[rank - 1];
    this.front = starts[255];
    this.isOutlined = standsOut && this.front <= MOST_OUTLINED;
    this.ink = [...[0, 8, 16].map((shift) => ((ink >> shift) & 255) / 255), 1];
    [this.ringed, this.linked] = [ringed.length, links.length];
    const order = new Uint32Array(this.count + ringed.length + links.length);
    order.set(ringed, this.count);
    order.set(links, this.count + ringed.length);
    for (const sample of this.shuffled) order[starts[255 - (colors[sample] >>> 24)]++] = sample;
    gl.bufferData(gl.ARRAY_BUFFER, colors, gl.DYNAMIC_DRAW);
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, order, gl.DYNAMIC_DRAW);
  }

  /**
   * Draws the part of the samples between the shares `from` and `to`, after the parts before it.
   * @param {import("./geometry.js").Camera} camera @param {number} radius @param {number} from @param {number} to
   */
  draw(camera, radius, from, to) {
    const { gl, count, front, ringed, linked } = this;
    const uniform = (/** @type {string} */ name) => gl.getUniformLocation(this.program, name);
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    if (from === 0) gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniform4fv(uniform("rows"), camera.matrix().flat());
    gl.uniform2f(uniform("screen"), camera.width, camera.height);
    /** @param {number} first @param {number} last @param {number} size @param {number} opacity */
    const drawRun = (first, last, size, opacity, ink = [0, 0, 0, 0]) => {
      gl.uniform1f(uniform("diameter"), (2 * size * gl.drawingBufferWidth) / camera.width);
      gl.uniform1f(uniform("opacity"), opacity);
      gl.uniform4fv(uniform("ink"), ink);
      const [start, end] = [Math.round(first), Math.round(last)];
      if (end > start) gl.drawElements(gl.POINTS, end - start, gl.UNSIGNED_INT, 4 * start);
    };
    const opacity = camera.solid ? 1 : Math.min(0.9, 0.55 + 0.2 * radius);
    const drawUnder = () => {
      gl.disable(gl.DEPTH_TEST);
      gl.blendFunc(gl.ONE_MINUS_DST_ALPHA, gl.ONE);
    };
    drawUnder();
    if (camera.solid) {
      gl.enable(gl.DEPTH_TEST);
      gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    }
    /** @param {number} first @param {number} last @param {number} rim */
    const drawOutlined = (first, last, rim) => {
      const size = Math.max(radius, Math.min(3, 30 / Math.sqrt(last - first)));
      drawRun(first, last, size, 1);
      drawUnder();
      drawRun(first, last, size + rim, 1, this.ink);
    };
    if (from === 0 && ringed > 0 && !camera.solid) drawOutlined(count, count + ringed, 1.3);
    if (!this.isOutlined) drawRun(from * front, to * front, radius, opacity);
    else if (from === 0) drawOutlined(0, front, 0.8);
    if (from === 0 && ringed > 0 && camera.solid) drawOutlined(count, count + ringed, 1.3);
    drawUnder();
    const [first, last] = [from, to].map((share) => 2 * Math.round((share * linked) / 2));
    if (last > first) {
      gl.uniform1i(uniform("isLine"), 1);
      // Many paths would fill the map.
      gl.uniform1f(uniform("opacity"), Math.max(0.15, Math.min(0.9, 40 / Math.sqrt(linked))));
      gl.uniform4fv(uniform("ink"), [0, 0, 0, 0]);
      gl.drawElements(gl.LINES, last - first, gl.UNSIGNED_INT, 4 * (count + ringed + first));
      gl.uniform1i(uniform("isLine"), 0);
    }
    drawRun(front + from * (count - front), front + to * (count - front), radius, opacity);
  }
}
