<?xml version="1.0"?><a k="v"><b>text &amp; more</b><!-- c --><c/></a>
