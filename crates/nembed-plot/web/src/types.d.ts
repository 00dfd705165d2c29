/** The number of one of the page's blobs. */
type BlobId = number;

/** What `src/page/contents.rs` writes. */
interface Manifest {
  title: string;
  /** The samples on the page, and in the input. */
  count: number;
  total: number;
  perRow: number;
  views: ViewEntry[];
  names?: BlobId;
  /** The input's row numbers, where the page shows a subset of unnamed samples. */
  rows?: BlobId;
  columns: { name: string; kind: "classes" | "numbers" | "angles"; blobs: BlobId[] }[];
  /** Only counts have depths. */
  features?: { total: number; depths: BlobId | null; blocks: BlobId[] } | null;
  /** Every sample's nearest neighbor, then every sample's second nearest, and so on. */
  neighbors: BlobId[];
  /** How many true neighbors a sample has. The page may hold fewer. */
  neighborhood: number;
  palette: string[];
  ramp: string[];
  ring: string[];
  /** What was left out to meet the size limit. */
  notes: string[];
}

interface ViewEntry {
  title: string;
  dims: number;
  remark: string | null;
  positions: BlobId;
  recall?: BlobId;
  novelty?: BlobId;
  scores: [string, number][];
  space: string;
  history: [number, number][];
  settings: string;
}

/** A map, with one array per axis. */
interface Layout extends ViewEntry {
  axes: Float32Array[];
}

/** A code past the last class is a missing label. */
interface Classes {
  kind: "classes";
  name: string;
  classes: string[];
  codes: Uint32Array;
}

interface Numbers {
  kind: "numbers" | "angles";
  name: string;
  /** One array for all maps, or one for each. */
  values: (Float32Array | Float64Array)[];
  /** The range of the colors, where it does not depend on the values. */
  range?: [number, number];
  /** Whether these are counts, which get a logarithmic ramp, with zeros in the background. */
  counts?: boolean;
  /** What the numbers mean. */
  about?: string;
}

type Variable = Classes | Numbers;

interface Feature {
  name: string;
  /** Its column in the input. */
  column: number;
  /** What to add to its stored values. */
  offset: number;
  /** The samples in which it is not zero, and their stored values. */
  load(): Promise<{ samples: Uint32Array; values: Float32Array }>;
}

interface Dataset {
  manifest: Manifest;
  count: number;
  layouts: Layout[];
  nameOf(sample: number): string;
  labels: Variable[];
  /** Depth, recall and novelty. */
  measures: Numbers[];
  features: Feature[];
  depths: Float32Array | null;
  neighbors: Uint32Array[];
}

/** A variable as colors. */
interface Coloring {
  /** The colors of the classes, or of the ramp. */
  colors: string[];
  /** The labels of the ramp's start, middle and end. */
  ticks: string[];
  /** A sample's index into `colors` in one map, or -1 if it stays in the background. */
  indexOf(sample: number, layout: number): number;
}

type Point = [number, number];

interface State {
  variable: Variable | null;
  /** The classes of `variable` that are shown; all of them if it is empty. */
  isolated: Set<number>;
  /** The selected samples, ascending. */
  selection: number[];
  /** Whether the samples outside the selection are faded. */
  fade: boolean;
  /** The inspected and the hovered sample, or -1. */
  focus: number;
  hover: number;
  /** The map that was last used. */
  active: number;
  lasso: boolean;
  theme: { dark: boolean; ground: string; ink: string; muted: string; faint: string; accent: string; font: string };
}
