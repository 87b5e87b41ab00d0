import { Component, type ReactNode } from "react";

/** Shows `fallback` in place of children that could not be drawn. */
export class Boundary extends Component<{ fallback: ReactNode; children: ReactNode }> {
  state = { failed: false };

  static getDerivedStateFromError() {
    return { failed: true };
  }

  render() {
    return this.state.failed ? this.props.fallback : this.props.children;
  }
}
