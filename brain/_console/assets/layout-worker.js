// Runs Dagre. It sees sizes and indexes, and never a name.

const DAGRE = "/console/libraries/dagre.js";

self.window = self;
importScripts(
  self.trustedTypes?.createPolicy("console", { createScriptURL: () => DAGRE }).createScriptURL("") ?? DAGRE,
);

self.onmessage = ({ data: { nodes, edges, direction } }) => {
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({
    rankdir: direction,
    nodesep: 28,
    edgesep: 18,
    ranksep: direction === "LR" ? 44 : 40,
    marginx: 20,
    marginy: 20,
  });
  nodes.forEach((node, index) => graph.setNode(`n${index}`, node));
  edges.forEach((edge, index) =>
    graph.setEdge(`n${edge.from}`, `n${edge.to}`, Object.assign(edge, { labelpos: "c" }), `e${index}`),
  );
  dagre.layout(graph);
  postMessage({ nodes, edges, width: graph.graph().width, height: graph.graph().height });
};
