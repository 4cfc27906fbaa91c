"""The paper's models, baselines and tables, and the experiment that it leaves open."""
