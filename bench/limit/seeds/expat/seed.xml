<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e "text"><!ATTLIST b id CDATA "1">]><a xmlns:n="urn:n"><b n:k="v">&e;&#233;</b><!-- c --><![CDATA[d]]></a>
