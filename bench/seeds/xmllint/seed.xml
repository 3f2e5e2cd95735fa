<?xml version="1.0"?>
<shelf room="2"><book id="a">Rope &amp; knots</book><!-- lent --><book/></shelf>
